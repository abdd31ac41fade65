// Runs bytecode.py in Pyodide, on the directory that the first argument names.
import { readFileSync } from "node:fs";
import { argv } from "node:process";
import { loadPyodide } from "pyodide";

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/build", argv[2]);
pyodide.runPython(readFileSync(new URL("bytecode.py", import.meta.url), "utf8"));
pyodide.runPython("compile_archives(Path('/build'))");
