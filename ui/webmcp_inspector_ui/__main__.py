from webmcp_inspector_ui.cli import main

main()
