from tests.analyses.cases.classical import keyed


def one_click(folder):
    return keyed(folder)
