from tests.support import item_names, logistic_exam, write_bank, write_rows


def parallel_forms(folder):
    _, a, b, _ = logistic_exam(1, 16)
    bank = write_bank(folder / "bank.csv", item_names(16, awkward=True), a=a, b=b, content=["R&D", "=A1"] * 8)
    target = write_rows(folder / "target.csv", [["theta", "sem"], [-1, 0.9], [1, 0.9]])
    return [bank, "--target", target, "--forms", "2", "--require", "007,=A1", "--content", "R&D=2+"]
