"""Golden digests, which pin each operator's bits, and the self-test. Neither needs Hypothesis."""
