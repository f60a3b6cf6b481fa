from knnviz.cli import main

raise SystemExit(main())
