#version 330 core
// For draws that only test or write depth.
void main() {}
