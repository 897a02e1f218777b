"""What several operators share. Their OpenCL headers are in ../include."""
