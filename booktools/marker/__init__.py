"""Answer fields on the website, marked by `pcalib.practice` on Pyodide.

`runtime` fetches and compiles Python for the browser, `forms` writes the HTML, and
`extension` connects both to Sphinx. `service` runs in the browser's worker. The scripts
are in ``booktools/static/marker``.
"""
