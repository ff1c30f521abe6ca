import sys

from keepsake.cli import main

sys.exit(main())
