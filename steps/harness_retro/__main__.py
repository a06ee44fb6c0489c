import sys

from harness_retro.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
