"""The parts of the window. Panels meet only through the session; none imports another."""
