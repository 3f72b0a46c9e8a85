#include "kernos/api/app.hpp"

int main(int argc, char** argv) { return kernos::run_app(kernos::cases::pairs_kind, argc, argv); }
