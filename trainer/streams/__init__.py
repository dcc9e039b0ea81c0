"""Fitting the model of an unbroken stream: taught goals beside a background of everything else."""

from trainer.streams.fitting import fit_background, fit_stream

__all__ = ["fit_background", "fit_stream"]
