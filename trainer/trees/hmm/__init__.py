"""Baum-Welch for the thousands of small fits that a tree search makes."""
