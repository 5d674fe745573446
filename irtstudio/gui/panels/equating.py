"""The hand-written tabs of equating."""

from irtstudio.gui.widgets.lazy_tabs import ExtraTabs

TABS: ExtraTabs = {}
