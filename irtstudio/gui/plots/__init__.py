"""Draws figure descriptions with pyqtgraph."""
