"""The largest error of each elementary function, in units in the last place."""
