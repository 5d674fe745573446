import numpy as np

from tests.support import item_names, write_bank


def plain(folder):
    names, a, b = item_names(10, awkward=True), np.linspace(0.8, 1.7, 10), np.sin(np.arange(10))
    new = write_bank(folder / "new.csv", names[:8], a=a[:8] * 1.2, b=(b[:8] - 0.5 + np.arange(8) % 3 / 20) / 1.2)
    return [new, write_bank(folder / "old.csv", names[2:], a=a[2:], b=b[2:]), "--drop-anchors", "007"]
