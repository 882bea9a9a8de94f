from deixis.cli.main import main

main(prog_name="deixis")
