// node replay.mjs PYODIDE FOLDER, where FOLDER holds source/ and packages/.
const [pyodideFolder, folder] = process.argv.slice(2);
const { loadPyodide } = await import(`${pyodideFolder}/pyodide.mjs`);
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/host", folder);
try {
  pyodide.runPython(`
import runpy, sys, warnings

print(sys.platform, sys.version, file=sys.stderr)
warnings.filterwarnings("ignore", "ecs_collide is running uncompiled")
sys.path[:0] = ["/host/source", "/host/source/tests", "/host/source/tools/pyodide", "/host/packages"]
sys.argv = ["replay.py", "auto"]
runpy.run_path("/host/source/tests/replay.py", run_name="__main__")
`);
} catch (error) {
  // Left uncaught, it would come with a megabyte of Pyodide's own source.
  console.error(error.message);
  process.exitCode = 1;
}
