from tests.support import item_names, logistic_exam, run_json, write_scores


def three_models(folder):
    exam = write_scores(folder / "exam.csv", logistic_exam(300, 8)[0], item_names(8, awkward=True))
    projects = {model: folder / f"{model}.irtstudio" for model in ("rasch", "2pl", "3pl")}
    for model, path in projects.items():
        run_json("calibrate", exam, "--model", model, "--project", path)
    return list(projects.values())
