R"cl(
// The moduli of a product by residues, which have no common factor. Float takes the first 8 of
// them.
constant uint moduli[15] = {256, 255, 253, 251, 247, 241, 239, 233,
                            229, 227, 223, 217, 211, 199, 197};
)cl"
