from webmcp_inspector_ui.main import main

main()
