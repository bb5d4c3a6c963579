"""`python -m mathsight`, which is also how `torchrun` starts training."""

from mathsight.cli import main

if __name__ == "__main__":
    main()
