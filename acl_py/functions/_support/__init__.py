"""What the functions share. All but `views` load OpenCL."""
