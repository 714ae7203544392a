import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_all_that_ships_is_under_25_mb():
    assert sum(path.stat().st_size for path in (ROOT / "textattack_disp" / "shipped").rglob("*")) < 25e6


def test_start_up_is_silent_once_the_package_is_gone(tmp_path):
    # Uninstalling the light package takes the files that it shares with the full one, and leaves the .pth file.
    (tmp_path / "textattack_disp" / "run").mkdir(parents=True)
    shutil.copy(ROOT / "textattack_disp_hook.pth", tmp_path)
    code = "import site, sys; site.addsitedir(sys.argv[1]); print('textattack_disp' in sys.modules)"
    done = subprocess.run([sys.executable, "-I", "-S", "-c", code, tmp_path], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True\n", "")


def test_the_wheel_works_outside_the_checkout(tmp_path):
    def run(*command, **options):
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True, **options).stdout

    run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    venv.create(tmp_path / "env")
    python = tmp_path / "env" / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl"))

    # The dependencies are borrowed. PYTHONPATH runs no .pth file, so the checkout stays out of reach.
    environment = os.environ | {"PYTHONPATH": sysconfig.get_path("purelib")}
    hook = run(python, "-c", "import sys; print(sys.modules['textattack_disp.hook'].__file__)", env=environment)
    assert Path(hook.strip()).is_relative_to(tmp_path)
    restored = run(python.with_name("textattack-disp"), "restore", "an orignal film", env=environment)
    assert restored.splitlines()[0] == "an original film"
