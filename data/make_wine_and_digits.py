"""Rebuild wine.csv and digits.csv from the copies that scikit-learn ships.

Usage: python data/make_wine_and_digits.py
"""

from pathlib import Path

from sklearn.datasets import load_digits, load_wine


def main() -> None:
    output_directory = Path(__file__).parent

    wine, cultivar = load_wine(return_X_y=True, as_frame=True)
    wine = wine.rename(columns={"od280/od315_of_diluted_wines": "od280_od315"})
    wine.insert(0, "cultivar", cultivar.map({0: "A", 1: "B", 2: "C"}))
    wine.to_csv(output_directory / "wine.csv", index=False)

    pixels, digit = load_digits(return_X_y=True, as_frame=True)
    pixels.insert(0, "digit", digit)
    pixels.astype(int).to_csv(output_directory / "digits.csv", index=False)


if __name__ == "__main__":
    main()
