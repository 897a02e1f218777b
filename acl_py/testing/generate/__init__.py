"""Making cases. Hypothesis makes every choice, and so can shrink every case."""
