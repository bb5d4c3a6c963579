"""The system's clipboard: through Pillow and Pyperclip, and on Linux xclip or wl-clipboard."""

import os
import subprocess
import sys

from PIL import Image, ImageGrab, UnidentifiedImageError

from mathsight.errors import ImageError, SetupError

_MISSING = "the clipboard needs wl-clipboard on Wayland, or xclip on X11; install that package"


def paste_image() -> Image.Image | None:
    """The copied image, if what was copied last is one."""
    try:
        copied = ImageGrab.grabclipboard()
    except UnidentifiedImageError:
        # xclip offers its text whatever type is asked for.
        return None
    except NotImplementedError as error:
        raise SetupError(_MISSING) from error
    except ChildProcessError as error:
        raise SetupError(f"the clipboard cannot be read ({error})") from error
    except (OSError, Image.DecompressionBombError) as error:
        raise ImageError(f"the copied image cannot be opened ({error})") from error
    return copied if isinstance(copied, Image.Image) else None


def copy_text(text: str) -> None:
    """Replace what the clipboard holds."""
    if sys.platform != "linux":
        import pyperclip

        pyperclip.copy(text)
        return
    # These stay alive to serve the text. Pyperclip would leave them our stdout, and so hang a pipe.
    on_wayland = os.environ.get("WAYLAND_DISPLAY")
    command = ["wl-copy", "--type", "text/plain"] if on_wayland else ["xclip", "-selection", "clip"]
    quiet = subprocess.DEVNULL
    try:
        subprocess.run(command, input=text.encode(), stdout=quiet, stderr=quiet, check=True)
    except FileNotFoundError as error:
        raise SetupError(_MISSING) from error
    except subprocess.CalledProcessError as error:
        raise SetupError(f"{command[0]} cannot reach the clipboard; is there a desktop?") from error
