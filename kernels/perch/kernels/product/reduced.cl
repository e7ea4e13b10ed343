R"cl(
// Lets the files of a reducer follow, for a product whose columns are REDUCED and never stored. The
// formula that takes its sums is then the reduction's body, and each tile leaves some `states`.

#define BODY RESULT
#define BODY_COUNT RESULT_COUNT
typedef result_values body_values;
)cl"
