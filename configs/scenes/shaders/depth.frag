#version 330 core
// Empty shader for draws that only test or write depth.
void main() {}
