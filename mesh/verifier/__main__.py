from mesh.verifier.daemon import main

main()
