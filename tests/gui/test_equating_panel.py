"""Ticking anchors off in the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget

from tests.equating_support import sit_forms, write_forms


def ticks(user):
    view = user.tab("Choose anchors").findChild(QTreeWidget)
    return {view.topLevelItem(row).text(0): view.topLevelItem(row) for row in range(view.topLevelItemCount())}


def gap(user):
    return user.project.selected.value.result.table("population")["difference"][1]


def test_ticking_an_anchor_off_changes_the_run_in_place_and_can_be_undone(user, tmp_path):
    user.import_files(*write_forms(tmp_path, sit_forms([0, 0], 500, drift=1.2)))
    user.run("equate")
    biased = gap(user)
    ticks(user)["q12"].setCheckState(0, Qt.CheckState.Unchecked)
    user.wait()
    assert len(user.project.runs) == 1 and gap(user) > biased + 0.08
    assert ticks(user)["q12"].checkState(0) == Qt.CheckState.Unchecked
    user.menu("Undo")
    assert gap(user) == biased
    user.press("Tick off those that drift")
    assert user.project.selected.value.options.drop_anchors == ("q12",)
    user.press("Tick all")
    assert gap(user) == pytest.approx(biased)


def test_the_last_anchor_cannot_be_ticked_off(user, tmp_path):
    user.import_files(*write_forms(tmp_path, sit_forms([0, 0], 100, anchors=1)))
    user.run("equate")
    ticks(user)["q19"].setCheckState(0, Qt.CheckState.Unchecked)
    user.wait()
    assert "no anchor joins f1" in user.message and ticks(user)["q19"].checkState(0) == Qt.CheckState.Checked
