from agentloft.cli.main import main

main()
