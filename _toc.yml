format: jb-book
root: chapters/index
parts:
  - caption: Before you start
    chapters:
      - file: chapters/first-look
      - file: chapters/notation
      - file: chapters/checking
      - file: chapters/derivation
  - caption: Part I. Variance
    chapters:
      - file: chapters/00-refresher
      - file: chapters/01-variance
      - file: chapters/02-combinations
      - file: chapters/03-correlated-data
      - file: chapters/workbook-1
  - caption: Part II. Principal components
    chapters:
      - file: chapters/04-unit-norm
      - file: chapters/05-geometry
      - file: chapters/06-uncorrelated-scores
      - file: chapters/07-best-approximation
      - file: chapters/08-regression
      - file: chapters/workbook-2
  - caption: Part III. The problem set
    chapters:
      - file: chapters/problem-1
      - file: chapters/problem-2
      - file: chapters/problem-3
      - file: chapters/problem-4
      - file: chapters/problem-4-your-matrix
      - file: chapters/workbook-3
  - caption: Part IV. In practice
    chapters:
      - file: chapters/09-your-own-file
      - file: chapters/10-when-pca-misleads
      - file: chapters/11-exam
      - file: chapters/12-relatives
      - file: chapters/workbook-4
  - caption: Reference
    chapters:
      - file: chapters/formulas
      - file: chapters/glossary
      - file: chapters/api
      - file: chapters/ledger
      - file: chapters/bibliography
