from tests.support import item_names, logistic_exam, write_bank, write_scores


def simulated(folder):
    _, a, b, _ = logistic_exam(1, 24)
    bank = write_bank(folder / "bank.csv", item_names(24, awkward=True), a=a, b=b, content=["R&D", "=A1"] * 12)
    return [bank, "--simulees", "60", "--max-items", "8", "--cut", "0.5", "--content", "R&D=0.5,=A1=0.5"]


def replayed(folder):
    scores, a, b, _ = logistic_exam(40, 16)
    names = item_names(16, awkward=True)
    bank, answers = write_bank(folder / "bank.csv", names, a=a, b=b), write_scores(folder / "sat.csv", scores, names)
    return [bank, "--responses", answers, "--max-items", "6", "--estimator", "wle", "--max-exposure", "0.7"]
