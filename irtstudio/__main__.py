import sys

from irtstudio.cli import main

sys.exit(main())
