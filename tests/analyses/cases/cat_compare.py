from tests.support import item_names, logistic_exam, run_json, write_bank


def two_designs(folder):
    _, a, b, _ = logistic_exam(1, 24)
    bank, projects = write_bank(folder / "bank.csv", item_names(24), a=a, b=b), []
    for rule in ("information", "random"):
        projects.append(folder / f"{rule}.irtstudio")
        run_json("cat", bank, "--simulees", 80, "--max-items", 6, "--selection", rule, "--project", projects[-1])
    return [*projects, "--labels", "age<18,=A1"]
