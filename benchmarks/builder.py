"""How soon the builder opens a pipeline of 100 steps, and shows an edit to it, in Chromium."""

import shutil
import statistics

from playwright.sync_api import sync_playwright

from benchmarks.bench import QUICK, install, report

ROUNDS = 3 if QUICK else 15
TARGET = "target: 300 ms"
# Times are taken in the page, from the gesture to the frame that shows its result.
PAINTED = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"
AT_START = f"""addEventListener("DOMContentLoaded", async () => {{ {PAINTED} window.opened = performance.now(); }});"""
TIMED = """async (round) => {{
    const $ = (selector) => document.querySelector(selector);
    const redrawn = new Promise((done) => $("#builder").addEventListener("redrawn", done, {{ once: true }}));
    const started = performance.now();
    {gesture};
    await redrawn;
    {painted}
    return performance.now() - started;
}}"""
GESTURES = {
    "open a step": "$(`#choose-${2 + 5 * round}`).click()",
    "type in an option, with the 120 ms pause": (
        "$('#option-uri').value += 'x'; $('#option-uri').dispatchEvent(new Event('input', { bubbles: true }))"
    ),
    "rewire an outcome": (
        "$('#wire-2').value = `step:echo-${round + 1}`;"
        "$('#wire-2').dispatchEvent(new Event('input', { bubbles: true }))"
    ),
    "move a step": "$('#up').click()",
    "add a step at the top": "$('#palette [data-task=tidy]').click()",
}


def hundred_steps():
    """A crawl, and twenty groups of steps, each with a branch and a wire for failures."""
    from tests.support import pipeline_xml, step

    steps = [step("web-selector", start_url="https://example.org/")]
    for number in range(20):
        steps += [
            step("tidy", f"tidy-{number}", {"failed": "bin:troubles"}),
            step(
                "matches", f"matches-{number}", {"no": f"echo-{number}" if number < 19 else "store"}, uri=f"/{number}/"
            ),
            step("set-metadata", f"mark-{number}", name="section", value=number),
            step("has-metadata", f"has-{number}", name="title"),
            step("echo", f"echo-{number}"),
        ]
    return pipeline_xml("Hundred", *steps[:99], step("store"))


def main():
    cpf = install()

    from django.contrib.auth.models import User

    from pipelines.grants import COMMAND_LINE
    from pipelines.revisions import save_pipeline
    from projects.models import Project

    Project.objects.create(name="Benchmark")
    User.objects.create_superuser("benchmark", password="benchmark")
    address = f"/pipelines/{save_pipeline(hundred_steps(), COMMAND_LINE).pipeline_id}/"
    origin = cpf.serve("--workers", "0").origin
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(base_url=origin)
        page.add_init_script(AT_START)
        page.goto(address)
        page.fill("[name=username]", "benchmark")
        page.fill("[name=password]", "benchmark")
        page.keyboard.press("Enter")
        page.wait_for_selector("#step-99")

        def opening():
            page.goto(address)
            return page.wait_for_function("window.opened").json_value()

        show("open the pipeline", [opening() for _ in range(ROUNDS)])
        for name, gesture in GESTURES.items():
            script = TIMED.format(gesture=gesture, painted=PAINTED)
            show(name, [page.evaluate(script, round) for round in range(ROUNDS)])


def show(what, times):
    report(f"Builder, 100 steps: {what}", f"{statistics.median(times):.0f} ms (slowest {max(times):.0f})", TARGET)


if __name__ == "__main__":
    main()
