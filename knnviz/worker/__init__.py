"""The static site's counterpart of `server`: one tab's session in a Web Worker, on Pyodide."""
