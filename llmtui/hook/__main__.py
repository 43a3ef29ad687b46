import sys

from llmtui.hook.main import main

sys.exit(main())
