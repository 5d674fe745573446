from tests.equating_support import sit_forms, write_forms
from tests.support import AWKWARD


def five_steps(folder):
    files = write_forms(folder, sit_forms([0, 0.5], 200, 12, 6), dict(enumerate(AWKWARD, 6)), covariate=True)
    return [*files, "--covariates", "hours", "--cuts", "=A1=6,R&D=9", "--drop-anchors", "007"]


def chain(folder):
    files = write_forms(folder, sit_forms([0, 0.3, 0.1], 250, 8, 5, "2pl", top=2))
    return [*files, "--model", "2pl", "--method", "separate", "--link", "haebara", "--base", "f1", "--no-compare"]
