"""The hand-written tabs of test design."""

from irtstudio.gui.widgets.lazy_tabs import ExtraTabs
from irtstudio.gui.widgets.live_cat import LiveCat

TABS: ExtraTabs = {"cat": [("Watch one test", LiveCat)]}
