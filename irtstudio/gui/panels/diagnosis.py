"""The hand-written tabs of cognitive diagnosis."""

from irtstudio.gui.widgets.lazy_tabs import ExtraTabs

TABS: ExtraTabs = {}
