"""What a file's episodes mean for a store that holds some of their events already.

First each event of the file is paired with the stored event that it repeats, if any. Then each episode is new, is there
already, gives its goal to stored events, or has grown.
"""
