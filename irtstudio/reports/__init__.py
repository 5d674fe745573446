"""What leaves the program: Excel reports, CSV files and text."""
