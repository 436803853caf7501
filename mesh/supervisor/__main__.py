from mesh.supervisor.daemon import main

main()
