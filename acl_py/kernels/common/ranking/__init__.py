"""What operators share that rank the elements of each row along an axis."""
