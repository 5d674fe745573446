import os
import threading

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def no_thread_is_left_running():
    before = set(threading.enumerate())
    yield
    assert not [thread for thread in set(threading.enumerate()) - before if not thread.daemon]


@pytest.fixture(scope="session")
def application(qapp):
    from irtstudio.gui.app import prepare_application

    prepare_application()
    return qapp


@pytest.fixture
def user(application, qtbot, tmp_path, monkeypatch):
    """Someone at a real main window, with settings and autosaves of their own."""
    from PySide6.QtCore import QSettings, QStandardPaths

    from tests.gui.user import User

    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path / "application data"))
    person = User(qtbot, monkeypatch)
    yield person
    person.leave()
    if not person.expects_an_error:
        log = tmp_path / "application data" / "errors.log"
        assert not log.exists(), log.read_text()
