"""The hand-written tabs of test design."""

from irtstudio.gui.widgets.lazy_tabs import ExtraTabs

TABS: ExtraTabs = {}
