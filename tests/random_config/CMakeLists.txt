trilife_test(random_config trilife_system trilife_scene PkgConfig::stb)
