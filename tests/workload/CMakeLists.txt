trilife_test(scene trilife_scene trilife_system PkgConfig::stb)
