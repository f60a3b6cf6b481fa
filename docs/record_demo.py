"""Record docs/demo.gif from the running app. Usage: python -m docs.record_demo"""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from support.browser import AppPage, open_browser
from support.server import run_server

OUTPUT_PATH = Path(__file__).with_name("demo.gif")


def play_demo(app: AppPage) -> Iterator[int]:
    """Perform the demo. After each step, yield how many milliseconds its frame is shown for."""
    yield 1500
    for k in [*range(4, 16), 12, 9, 7]:
        app.set_k(k)
        yield 350
    app.page.mouse.move(*app.to_pixels(50, 47))
    app.page.mouse.down()
    for angle in np.linspace(0, 2 * np.pi, 18)[1:]:
        app.page.mouse.move(*app.to_pixels(50 + 24 * np.sin(angle), 47 + 11 * np.sin(2 * angle)))
        yield 160
    app.page.mouse.up()
    app.page.mouse.move(*app.to_pixels(32, 53))
    yield 1800


def save_gif(frames: list[Image.Image], durations_ms: list[int]) -> None:
    # With one palette for all frames, the encoder stores only the pixels that change.
    palette = frames[-1].quantize(128, Image.Quantize.FASTOCTREE)
    first_frame, *other_frames = (
        frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames
    )
    first_frame.save(
        OUTPUT_PATH, save_all=True, append_images=other_frames, duration=durations_ms, loop=0
    )


def main() -> None:
    frames, durations_ms = [], []
    with run_server() as server, open_browser() as browser:
        app = AppPage(browser.new_page(viewport={"width": 1366, "height": 730}), server.url)
        for duration_ms in play_demo(app):
            app.wait_until_idle()
            frames.append(Image.open(io.BytesIO(app.page.screenshot())).convert("RGB"))
            durations_ms.append(duration_ms)
    save_gif(frames, durations_ms)


if __name__ == "__main__":
    main()
