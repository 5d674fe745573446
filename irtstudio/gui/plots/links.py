"""Plots with the same x axis share their range and a cursor."""

from PySide6.QtCore import QObject, Signal


class PlotLinks(QObject):
    """Both signals carry the axis's title. None puts the range back, or takes the cursor away."""

    range_changed = Signal(str, object)
    cursor_moved = Signal(str, object)
