"""`python -m otherwords`"""

from otherwords.cli.main import main

main()
