clvet_add_unit_tests(base clvet_base)
