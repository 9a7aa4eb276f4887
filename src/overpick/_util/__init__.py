"""What any program needs: errors, checks, arrays, seeds, threads and text."""
